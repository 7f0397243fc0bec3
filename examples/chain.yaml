# One experiment sets x, and finds that it acts on z only by way of y. Another sets y and cannot measure x.
kind: experiments
variables: [x, y, z]
experiments:
  - name: set x
    intervened: [x]
    observed: [y, z]
    effects: [[x, y, 1/2], [x, z, 1/6]]
    independent: [[x, z, [y]]]
  - name: set y
    intervened: [y]
    observed: [z]
    effects: [[y, z, 1/3]]
