# The paper's search of 30 configurations on the 56 large tables, cut to 16,000 rows: 5,208 runs.
experiment: talent-tuned
catalog: catalog.yaml
collection: large
preset: standard
study: [procedures, validation-size]
max-rows: 16000
splits: 1
configs: 30
