aws_lib = static_library('xt-aws', 'xt-aws-chain.c', 'xt-aws-profile.c', 'xt-aws-providers.c', 'xt-aws-sign.c', 'xt-aws.c',
  dependencies: http_dep)
aws_dep = declare_dependency(link_with: aws_lib, include_directories: '.', dependencies: http_dep)
