# Tuned models on the 52 large tables, cut to 16,000 rows: 1,404 runs.
#
# The paper's whole search, of 30 configurations on all 56 large tables, has 5,208 runs. They are in
# results/tuned-search, in the format of release 0.2.0, and not yet in results/published. To see them:
#
#   rtc-bench merge results/tuned-search --results work
#   rtc-bench run --spec experiments/talent-copies/tuned.yaml --configs 30 --results work
experiment: talent-tuned
catalog: catalog.yaml
collection: large
preset: standard
study: [procedures, validation-size]
max-rows: 16000
splits: 1
configs: 8
