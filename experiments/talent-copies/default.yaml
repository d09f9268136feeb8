# The paper's protocol with default hyperparameters, on every table of the catalog.
experiment: talent-default
catalog: catalog.yaml
preset: standard
study: [procedures, validation-size]
