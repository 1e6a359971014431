# A small run of the default recipe, for the study of masks in docs/fast.md.
model: fast
dataset_folder: data/apple2orange_held_out
domain_a: apple
domain_b: orange

load_size: 96
crop_size: 80
max_train_steps: 1200
lambda_granular: 0.5
viz_freq: 0
