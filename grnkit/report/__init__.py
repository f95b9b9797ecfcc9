"""`report.html` and its figures, made from scores and curves alone, whoever wrote the plugins."""
