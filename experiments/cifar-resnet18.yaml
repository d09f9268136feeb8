# The paper's ResNet-18 on all of CIFAR-10, for a GPU. The images are those of cifar.yaml.
suite: vision
experiment: cifar-resnet18
preset: paper
dataset: cifar10
model: resnet18
precision: bfloat16
