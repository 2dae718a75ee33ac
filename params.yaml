# Every setting. A key that is left out keeps its default.

score:  # Scoring videos
  preset: "default"                   # `paper` uses no smoothing and takes the plain maximum
  detector: "yunet"                   # or viola-jones, the papers' detector
  detections_per_second: 3.0          # faces are tracked in between
  fps: null                           # frames scored per second; null scores every frame
  skim: false                         # read only as much of a video as it takes to find its best moments
  smoothing_seconds: 0.2              # changes briefer than this are noise
  alpha: 0.3                          # weight lost by the face farthest from the centre
  beta: 1.0                           # paper 1's control factor; 1 keeps the 0-5 scale
  summary_frames: 5                   # frames in a summary
  landmarks: false                    # add the 68 points to faces.csv
  action_units: false                 # add 12 action units and head pose to faces.csv
  emotions: false                     # add 8 apparent emotions to faces.csv
  expression: "smile"                 # what the apex and summary are of

ingest:  # Reading labels
  exclude_sources: []                 # files or folders in data/labels, without suffix
  exclude_raters: []                  # as in the `rater` column
  expressions: []                     # more label columns graded 0-5; each gets a GP
  scales: {}                          # by rater or source, as in {rater-2: 1-5}; 0-5 accepts
  validation_share: 0.2               # of new faces; the gate judges on these
  test_share: 0.15                    # of new faces; only ever reported
  detector: "yunet"                   # finds the labelled faces

train:  # Training a challenger
  preset: "default"                   # `paper` trains the published recipe, whatever is below
  prior: "starter"                    # build on the starter, or on nothing
  tune_from: 200                      # training faces from which the reader itself may be tuned
  tuning_steps: 800                   # the most steps of that, for each fold; 0 never tunes
  rivals: true                        # also fit KPLS, PLS and SVR, for comparison
  grader:  # The Gaussian Process
    descriptors: ["reader"]           # see docs/method.md
    components: 32                    # principal components kept; null keeps all values
    link: true                        # map the GP's output to the scale through a fitted curve
    exact_up_to: 1000                 # with more faces than this, use inducing points
    inducing_points: 400              # faces that stand in for the rest
    tuning_faces: 2000                # the most faces that tune the kernel
    iterations: 40                    # steps of tuning
    ard_penalty: 1.0                  # pulls length scales together; 0 is the paper's ARD
  svm:  # Action units and emotions
    descriptors: ["encoder", "pix_capp", "pix_sapp", "lbp_capp", "lbp_sapp", "spts"]  # each SVM takes the one that validates best
    c: 1.0                            # the SVMs' penalty for a face on the wrong side

gate:  # When a challenger replaces the champion
  automatic: true                     # false leaves a winner waiting for `smilereel models promote`
  confidence: 0.95                    # share of resamples a challenger must win
  fewest_faces: 30                    # validation faces needed for any verdict
  stage_faces: 20                     # a stage with this many validation faces ...
  stage_worsening: 0.15               # ... may get no worse than this
  ranking_worsening: 0.05             # nor may the rank correlation among smiles

rescore:  # Scoring the workspace's footage
  folders: []                         # footage to score in place, besides data/videos
  all: false                          # have retrain also redo the results of older models
  dask_scheduler: null                # such as tcp://host:8786
  validation_share: 0.25              # of the labelling queue, drawn at random
  drift_margin: 0.15                  # alarm at this much more unscored or unsure

tracking:  # MLflow
  experiment: "smilereel"             # MLflow experiment
  model: "smilereel"                  # MLflow registered model
  log_faces: false                    # also log a picture of the worst-graded faces

notify:  # News of a failure, a promotion or drift
  urls: []                            # Apprise addresses; $NAME is an environment variable

schedule:  # Scheduled retraining
  cron: "0 2 * * *"                   # when to retrain
  timezone: null                      # such as Europe/London; null is this machine's
  name: "smilereel"                   # of the Prefect deployment
  sync: false                         # workers clone and pull before a run, then commit and push

servers:  # `smilereel up` and `smilereel dashboard`
  prefect_port: 4200                  # if a port is taken, the next free one is used
  mlflow_port: 5000                   # MLflow's UI
  dashboard_port: 8501                # the review dashboard
  dashboard_address: "127.0.0.1"      # any other needs sign-in: see docs/dashboard.md
  editors: []                         # with sign-in, the e-mail addresses that may change things
  upload_megabytes: 500               # largest file that can be uploaded
