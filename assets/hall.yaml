image: hall.png
resolution: 0.1
origin: [-5.0, -10.0, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
