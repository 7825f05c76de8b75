name: ibtop
arch: ${ARCH}
version: ${VERSION}
section: net
maintainer: The ibtop maintainers
description: |
  vmstat for InfiniBand and RDMA
  Prints a timestamped row per port each interval, for this host or a whole
  fabric, and checks links for faults.
umask: 0o022
scripts:
  postinstall: .packaging/scripts/postinstall
  preremove: .packaging/scripts/preremove
contents:
  - src: dist/stage/ibtop
    dst: /usr/bin/ibtop
  - src: dist/stage/ibtop.1.gz
    dst: /usr/share/man/man1/ibtop.1.gz
  - src: docs/completions/ibtop.bash
    dst: /usr/share/bash-completion/completions/ibtop
  - src: docs/completions/ibtop.fish
    dst: /usr/share/fish/vendor_completions.d/ibtop.fish
  - src: docs/completions/ibtop.zsh
    dst: /usr/share/zsh/vendor-completions/_ibtop
    packager: deb
  - src: docs/completions/ibtop.zsh
    dst: /usr/share/zsh/site-functions/_ibtop
    packager: rpm
  # No script enables the units.
  - src: .packaging/systemd/*
    dst: /usr/lib/systemd/system/
  - src: .packaging/prometheus/ibtop-snapshot
    dst: /usr/sbin/ibtop-snapshot
  - src: .packaging/ibtop.default
    dst: /etc/default/ibtop
    type: config|noreplace
  # The tree type makes the .rpm own the directories, so that they are removed with it.
  - src: dist/stage/share
    dst: /usr/share/ibtop
    type: tree
