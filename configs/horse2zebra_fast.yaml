# The bundled horse2zebra model; horse2zebra_fast_2.yaml finishes it.
# Get the data with: frost data pull horse2zebra
model: fast
dataset_folder: data/horse2zebra
domain_a: horse
domain_b: zebra

pretrained_critic: true
lambda_gan: 2
lambda_change: 2
lambda_cycle: 0
granular_mode: none
load_size: 160
lambda_source: 0
learning_rate: 4e-4
max_train_steps: 24000
lr_decay_start: 0.5
