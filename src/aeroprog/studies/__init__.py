"""The four studies. Each fulfils `aeroprog.study.Study`, and none imports another."""
