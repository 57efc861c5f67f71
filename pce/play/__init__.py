"""People in a browser: `pce play` and `pce study`."""
