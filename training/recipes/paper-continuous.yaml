about: Framework 1 with continuous colour codes, section 4.1 (CUDA)
extends: paper
data: {continuous: true, labelled_share: 0.2}
