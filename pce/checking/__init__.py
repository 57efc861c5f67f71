"""`pce check-policy`: what a plug-in must do to give honest results."""
