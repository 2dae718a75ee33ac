# Labels to model to metrics. Registering, gating and scoring are `smilereel retrain`'s, so that
# `dvc repro` and `dvc exp run` never change the model in use.
# Outputs persist so that a failed stage leaves the last good ones in place.
stages:
  ingest:
    cmd: smilereel ingest --stage
    deps:
      - data/labels
      - data/forgotten.txt
    params:
      - ingest
    outs:
      - data/faces:
          persist: true
      - data/splits.csv:
          persist: true
          cache: false
    metrics:
      - metrics/labels.json:
          persist: true
          cache: false
  train:
    cmd: smilereel train --stage
    deps:
      - data/faces
    params:
      - train
      - ingest.expressions
    outs:
      - data/trained:
          persist: true
      - metrics/figure4.csv:
          persist: true
          cache: false
      - metrics/predictions.csv:
          persist: true
          cache: false
    metrics:
      - metrics/model.json:
          persist: true
          cache: false
plots:
  - metrics/figure4.csv:
      template: bar_horizontal
      x: mae
      y: model
      title: Smile error by method
  - metrics/predictions.csv:
      template: scatter
      x: smile
      y: predicted
      title: The GP against the labels
