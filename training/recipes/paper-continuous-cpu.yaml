about: Framework 1 with continuous colour codes, section 4.1 (CPU)
extends: paper-cpu
data: {continuous: true, labelled_share: 0.2}
