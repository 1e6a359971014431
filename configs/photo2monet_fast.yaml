# The bundled photo2monet model; photo2monet_fast_2.yaml finishes it.
# Get the data with: frost data pull monet2photo
model: fast
folder_a: data/monet2photo/trainB
folder_b: data/monet2photo/trainA
domain_a: photo
domain_b: Monet

pretrained_critic: true
lambda_gan: 2
lambda_change: 0.5
lambda_cycle: 5
granular_mode: none
load_size: 256
lambda_source: 0
learning_rate: 4e-4
max_train_steps: 4500
