image: keepout.png
mode: raw
resolution: 0.5
origin: [14.0, 6.1, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
