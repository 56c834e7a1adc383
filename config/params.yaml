# Every node parameter that is no launch argument, at its default. Copy it, and pass it as params_file:=FILE.
/**/mapper:
  ros__parameters:
    detector: facebook/detr-resnet-50
    detector_size: 480
    min_score: 0.6
    exact: false
    max_range: 6.0
    namer: google/siglip2-base-patch16-224
    extra_labels: ""
    # ignored_labels: [person, cat, dog]
    cloud_views: true
    segmenter_weights: ""
    pointgroup_weights: ""
    classes_folder: ""
    maps_folder: ""
    backlog: 3
    autosave_period: 30.0
/**/grounder:
  ros__parameters:
    weights: ""
    glove: ""
    namer: google/siglip2-base-patch16-224
    goal_clearance: 0.35
    occupancy_topic: ""
/**/captioner:
  ros__parameters:
    weights: ""
    grounder_weights: ""
    grounder_glove: ""
# Only under thor.launch.py, whose launch arguments are its other parameters.
/**/thor_bridge:
  ros__parameters:
    rate: 5.0
    follow_answers: true
    stamped_cmd_vel: false
