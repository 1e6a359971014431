# The second part of the bundled photo2monet's training, with more freedom. The model is its best.safetensors.
model: fast
folder_a: data/monet2photo/trainB
folder_b: data/monet2photo/trainA
from_model: runs/photo2monet_fast
domain_a: photo
domain_b: Monet

pretrained_critic: true
lambda_gan: 2
lambda_change: 1.5
lambda_source: 0.5
lambda_cycle: 0
load_size: 256
crop_size: 160
learning_rate: 4e-4
max_train_steps: 7500
validation_steps: 2500
