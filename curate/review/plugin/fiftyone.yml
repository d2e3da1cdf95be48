name: curate
description: The review wall
version: 1.0.0
fiftyone:
  version: "*"
js_bundle: panel.js
