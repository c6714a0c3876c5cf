"""The spares plan: records --> history --> candidates --> blend --> spread --> stock."""
