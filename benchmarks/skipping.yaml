# Does adaptive pce pick the right decisions to search? The lot is set for the same effort.
version: 1
suite: household
episodes: 2000
baseline: adaptive
comm: silent
set: {pce.gain: search}
arms:
  adaptive: {team: [pce, pce], set: {pce.deliberation: adaptive}}
  by lot: {team: ["skipping.py:Skipping", "skipping.py:Skipping"], set: {plugins.skipping.share: 0.52}}
