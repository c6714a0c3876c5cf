"""The four studies. Each fulfils `aeroprog.core.study.Study`, and none imports another."""
