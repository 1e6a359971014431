# The second part of the bundled horse2zebra's training, on larger crops. The model is its best.safetensors.
model: fast
dataset_folder: data/horse2zebra
from_model: runs/horse2zebra_fast
domain_a: horse
domain_b: zebra

pretrained_critic: true
lambda_gan: 2
lambda_change: 2.5
lambda_source: 0.5
lambda_cycle: 0
load_size: 208
crop_size: 192
learning_rate: 4e-4
max_train_steps: 20000
lr_decay_start: 0.3
validation_steps: 2500
