"""From a `Config` to stored results: planning runs, training them and recording what they give.

A flag is a field of `Config`. `definition.define` fills in the preset, `runs.runs_on` makes a `Run`
for each split, and `plan.Work` finds those that the folder lacks. A worker calls `train.train`, and
the `Sweep` hands its rows to `Store.add_pending`.
"""
