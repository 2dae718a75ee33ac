# Rebuilds src/smilereel/weights. `make starter` runs it in build/starter, where `shared` is a link
# to the labelled data and `code` a link to the package.
stages:
  corpus:
    cmd: python -m smilereel.pretraining corpus shared/data
    deps: [shared/data/lfpw, shared/data/genki, shared/data/ferplus, code/pretraining/corpus.py]
    outs: [corpus.parquet]
  teacher:
    cmd: ../../.peer/offline-python code/pretraining/teacher.py corpus.parquet shared/peers teacher.npz
    deps: [corpus.parquet, shared/peers, code/pretraining/teacher.py]
    outs: [teacher.npz]
  locator:
    cmd: python -m smilereel.pretraining locator 20000
    deps:
      - corpus.parquet
      - teacher.npz
      - code/pretraining/augment.py
      - code/pretraining/networks/fitting.py
      - code/pretraining/networks/locator.py
    outs: [locator.float.onnx]
  encoder:
    cmd: python -m smilereel.pretraining encoder 18000
    deps:
      - corpus.parquet
      - teacher.npz
      - code/pretraining/augment.py
      - code/pretraining/networks/fitting.py
      - code/pretraining/networks/encoder.py
    outs: [encoder.float.onnx]
  quantise:
    cmd: python -m smilereel.pretraining quantise
    deps: [corpus.parquet, teacher.npz, locator.float.onnx, encoder.float.onnx, code/pretraining/quantise.py]
    outs: [locator.onnx, encoder.onnx]
  landmarks:
    cmd: python -m smilereel.pretraining landmarks
    deps: [corpus.parquet, teacher.npz, locator.onnx, code/clm, code/pretraining/landmarks.py]
    outs: [landmarks.npz]
  starter:
    cmd: python -m smilereel.pretraining starter
    deps: [corpus.parquet, landmarks.npz, encoder.onnx, code/features, code/models, code/training]
    outs: [starter.npz]
  paper:
    cmd: python -m smilereel.pretraining paper
    deps: [corpus.parquet, landmarks.npz, code/features, code/models, code/training]
    outs: [paper.npz]
