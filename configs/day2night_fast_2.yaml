# The second part of the bundled day2night's training, on crops that hold both sky and road.
model: fast
dataset_folder: data/day2night
from_model: runs/day2night_fast
domain_a: day
domain_b: night

pretrained_critic: true
lambda_gan: 2
lambda_change: 0
lambda_source: 0.5
lambda_cycle: 1
granular_mode: fuzzy
lambda_granular: 0.5
load_size: 192
crop_size: 176
learning_rate: 4e-4
max_train_steps: 3000
