# A hormone axis: cortisol damps the signal that releases it, and a hidden stressor moves both ends.
kind: linear-model
variables: [crh, acth, cortisol, glucose]
edges: [[crh, acth, 0.8], [acth, cortisol, 0.7], [cortisol, crh, -0.5], [cortisol, glucose, 0.6]]
confounded: [[crh, glucose, 0.4]]
