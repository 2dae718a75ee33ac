# Rebuilds src/smilereel/weights. `make starter` runs it in build/starter, where `shared` is a link
# to the labelled data and `code` a link to the package. Each stage lists its data, then every
# module that bears on its output; tests/test_pretraining.py holds those lists to the imports.
stages:
  corpus:
    cmd: python -m smilereel.pretraining corpus shared/data
    deps: [
      shared/data/lfpw, shared/data/genki, shared/data/ferplus,
      code/expressions.py, code/pretraining/__main__.py, code/pretraining/corpus.py,
    ]
    outs: [corpus.parquet]
  candid:
    cmd: python -m smilereel.pretraining candid shared/data
    deps: [
      shared/data/candid/events.parquet, shared/data/candid/profiles.parquet,
      shared/data/candid/news.parquet,
      code/expressions.py, code/pretraining/__main__.py, code/pretraining/corpus.py,
    ]
    outs: [candid.parquet]
  teacher:
    cmd: ../../.peer/offline-python code/pretraining/teacher.py corpus.parquet shared/peers teacher.npz
    deps: [
      corpus.parquet, shared/peers/face_landmarker.task, shared/peers/mesh_to_68.csv,
      code/pretraining/teacher.py,
    ]
    outs: [teacher.npz]
  base_shape:
    cmd: python -m smilereel.pretraining base_shape
    deps: [
      corpus.parquet, teacher.npz,
      code/base_shape.csv, code/expressions.py, code/geometry.py, code/pretraining/__main__.py,
      code/pretraining/base_shape.py, code/pretraining/corpus.py,
    ]
    outs: [base_shape.csv]
  locator:
    cmd: python -m smilereel.pretraining locator 20000
    deps: [
      corpus.parquet, teacher.npz,
      code/base_shape.csv, code/expressions.py, code/geometry.py, code/pretraining/__main__.py,
      code/pretraining/augment.py, code/pretraining/corpus.py, code/pretraining/networks/build.py,
      code/pretraining/networks/fitting.py, code/pretraining/networks/locator.py,
    ]
    outs: [locator.float.onnx]
  encoder:
    cmd: python -m smilereel.pretraining encoder 18000
    deps: [
      corpus.parquet, teacher.npz,
      code/base_shape.csv, code/expressions.py, code/geometry.py, code/pretraining/__main__.py,
      code/pretraining/augment.py, code/pretraining/corpus.py, code/pretraining/networks/build.py,
      code/pretraining/networks/encoder.py, code/pretraining/networks/fitting.py,
    ]
    outs: [encoder.float.onnx]
  quantise_aligned:
    cmd: python -m smilereel.pretraining quantise_aligned
    deps: [
      corpus.parquet, teacher.npz, locator.float.onnx, encoder.float.onnx,
      code/base_shape.csv, code/expressions.py, code/geometry.py, code/pretraining/__main__.py,
      code/pretraining/augment.py, code/pretraining/corpus.py, code/pretraining/quantise.py,
    ]
    outs: [locator.onnx, encoder.onnx]
  landmarks:
    cmd: python -m smilereel.pretraining landmarks
    deps: [
      corpus.parquet, teacher.npz, locator.onnx, shared/models,
      code/base_shape.csv, code/clm, code/expressions.py, code/faces, code/geometry.py,
      code/media/photo.py, code/media/picture.py, code/networks.py, code/pretraining/__main__.py,
      code/pretraining/augment.py, code/pretraining/corpus.py, code/pretraining/landmarks.py,
    ]
    outs: [landmarks.npz]
  placements:
    cmd: python -m smilereel.pretraining placements
    deps: [
      corpus.parquet, candid.parquet, landmarks.npz, shared/models,
      code/base_shape.csv, code/clm, code/expressions.py, code/faces, code/geometry.py,
      code/media/photo.py, code/media/picture.py, code/networks.py, code/pretraining/__main__.py,
      code/pretraining/cfp.py, code/pretraining/corpus.py, code/pretraining/survey.py,
    ]
    outs: [survey.npz]
  reader:
    cmd: python -m smilereel.pretraining reader 12000
    deps: [
      corpus.parquet, candid.parquet, survey.npz, encoder.onnx,
      code/base_shape.csv, code/clm, code/expressions.py, code/faces, code/geometry.py,
      code/media/photo.py, code/media/picture.py, code/networks.py, code/pretraining/__main__.py,
      code/pretraining/augment.py, code/pretraining/cfp.py, code/pretraining/corpus.py,
      code/pretraining/examples.py, code/pretraining/networks/build.py,
      code/pretraining/networks/encoder.py, code/pretraining/networks/fitting.py,
      code/pretraining/networks/muon.py, code/pretraining/networks/reader.py,
      code/pretraining/occluders.py, code/pretraining/profiles.py, code/pretraining/strays.py,
      code/pretraining/survey.py, code/pretraining/turns.py,
    ]
    outs: [reader.float.onnx]
  quantise_reader:
    cmd: python -m smilereel.pretraining quantise_reader
    deps: [
      corpus.parquet, candid.parquet, survey.npz, reader.float.onnx,
      code/base_shape.csv, code/clm, code/expressions.py, code/faces, code/geometry.py,
      code/media/photo.py, code/media/picture.py, code/networks.py, code/pretraining/__main__.py,
      code/pretraining/augment.py, code/pretraining/cfp.py, code/pretraining/corpus.py,
      code/pretraining/examples.py, code/pretraining/occluders.py, code/pretraining/profiles.py,
      code/pretraining/quantise.py, code/pretraining/survey.py, code/pretraining/turns.py,
    ]
    outs: [reader.onnx]
  starter:
    cmd: python -m smilereel.pretraining starter
    deps: [
      corpus.parquet, candid.parquet, survey.npz, landmarks.npz, encoder.onnx, reader.onnx,
      shared/models,
      code/base_shape.csv, code/clm, code/config/train.py, code/expressions.py, code/faces,
      code/features, code/geometry.py, code/media/photo.py, code/media/picture.py, code/models,
      code/networks.py, code/pretraining/__main__.py, code/pretraining/augment.py,
      code/pretraining/bundles.py, code/pretraining/calibrate.py, code/pretraining/cfp.py,
      code/pretraining/corpus.py, code/pretraining/examples.py, code/pretraining/occluders.py,
      code/pretraining/profiles.py, code/pretraining/starter.py, code/pretraining/survey.py,
      code/pretraining/turns.py, code/training/folds.py, code/training/grader.py,
      code/training/svm.py,
    ]
    outs: [starter.npz]
  paper:
    cmd: python -m smilereel.pretraining paper
    deps: [
      corpus.parquet, landmarks.npz, shared/models,
      code/base_shape.csv, code/clm, code/config/train.py, code/expressions.py, code/faces,
      code/features, code/geometry.py, code/media/photo.py, code/media/picture.py, code/models,
      code/networks.py, code/pretraining/__main__.py, code/pretraining/bundles.py,
      code/pretraining/corpus.py, code/training/folds.py, code/training/grader.py,
      code/training/svm.py,
    ]
    outs: [paper.npz]
