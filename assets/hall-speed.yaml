image: hall-speed.png
mode: scale
resolution: 1.0
origin: [-5.0, -10.0, 0]
negate: 0
occupied_thresh: 1.0
free_thresh: 0.0
