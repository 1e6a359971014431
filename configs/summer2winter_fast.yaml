# The bundled summer2winter model; summer2winter_fast_2.yaml finishes it.
# Get the data with: frost data pull summer2winter_yosemite
model: fast
dataset_folder: data/summer2winter_yosemite
domain_a: summer
domain_b: winter

pretrained_critic: true
lambda_gan: 2
lambda_change: 0.1
lambda_cycle: 0
granular_mode: none
load_size: 192
lambda_source: 0
learning_rate: 4e-4
max_train_steps: 5500
