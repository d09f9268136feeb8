# The trainings behind the replay set: 387 runs. Its design was fixed before any of them.
#
# - Tables: the catalog's collection `replay`, cut to 5,000 rows. Those in `held-back` are reported
#   apart, and only when asked for.
# - Models: the three default ones at their full length, on split 1.
# - Steps kept: 34 of a run's n. The i-th is n·(i/34)² rounded up, or the step after the one before.
# - Rounding: of asinh of the logits, as finely as 35 MB allow. It may move a procedure's test
#   logloss by 0.1 % in the median, and by 1 % at worst.
#
# replay_set.py thins and rounds them.
experiment: talent-replay
catalog: catalog.yaml
collection: replay
preset: standard
study: procedures
max-rows: 5000
first-split: 1
splits: 1
keep-logits: true
