# The second part of the bundled horse2zebra's training, larger and bolder. After the first:
#   frost train configs/horse2zebra_fast_2.yaml --resume
model: fast
dataset_folder: data/horse2zebra
output_dir: runs/horse2zebra_fast
domain_a: horse
domain_b: zebra

pretrained_critic: true
lambda_gan: 2
lambda_change: 0.6
lambda_cycle: 0
granular_mode: none
load_size: 208
max_train_steps: 34000
lr_decay_start: 0.8
