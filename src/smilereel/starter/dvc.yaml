# Rebuilds src/smilereel/weights. `make starter` runs it in build/starter, where `shared` is a link
# to the labelled data and `code` a link to the package.
stages:
  corpus:
    cmd: python -m smilereel.starter corpus shared/data
    deps: [shared/data/lfpw, shared/data/genki, shared/data/ferplus, code/starter/corpus.py]
    outs: [corpus.parquet]
  teacher:
    cmd: ../../.peer/offline-python code/starter/teacher.py corpus.parquet shared/peers teacher.npz
    deps: [corpus.parquet, shared/peers, code/starter/teacher.py]
    outs: [teacher.npz]
  locator:
    cmd: python -m smilereel.starter locator 20000
    deps:
      - corpus.parquet
      - teacher.npz
      - code/starter/damage.py
      - code/starter/networks/fitting.py
      - code/starter/networks/locator.py
    outs: [locator.float.onnx]
  encoder:
    cmd: python -m smilereel.starter encoder 18000
    deps:
      - corpus.parquet
      - teacher.npz
      - code/starter/damage.py
      - code/starter/networks/fitting.py
      - code/starter/networks/encoder.py
    outs: [encoder.float.onnx]
  quantise:
    cmd: python -m smilereel.starter quantise
    deps: [corpus.parquet, teacher.npz, locator.float.onnx, encoder.float.onnx, code/starter/quantise.py]
    outs: [locator.onnx, encoder.onnx]
  landmarks:
    cmd: python -m smilereel.starter landmarks
    deps: [corpus.parquet, teacher.npz, locator.onnx, code/clm, code/starter/landmarks.py]
    outs: [landmarks.npz]
  starter:
    cmd: python -m smilereel.starter starter
    deps: [corpus.parquet, landmarks.npz, encoder.onnx, code/features, code/models, code/training]
    outs: [starter.npz]
  paper:
    cmd: python -m smilereel.starter paper
    deps: [corpus.parquet, landmarks.npz, code/features, code/models, code/training]
    outs: [paper.npz]
