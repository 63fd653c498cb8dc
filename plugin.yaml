# The krew manifest. Its home and its checksums are placeholders, which
# scripts/krew-manifest fills in: the project has no home and no release yet.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: deprovision
spec:
  version: v0.1.0
  homepage: https://github.com/kubectl-deprovision/kubectl-deprovision # placeholder
  shortDescription: Explain and safely abandon stuck deletions
  description: |
    Follows a deletion that will not finish through its finalizers, owners and
    hooks to the root cause, and shows the evidence. With your consent, applies
    the narrowest documented remedy, lets the real controllers finish, and
    records what was left behind.
  caveats: |
    For tab completion, link the plugin under a second name:
      cd "${KREW_ROOT:-$HOME/.krew}/bin"
      ln -s kubectl-deprovision kubectl_complete-deprovision
  platforms:
    - selector:
        matchLabels:
          os: linux
          arch: amd64
      uri: https://github.com/kubectl-deprovision/kubectl-deprovision/releases/download/v0.1.0/kubectl-deprovision_0.1.0_linux_amd64.tar.gz
      sha256: "0000000000000000000000000000000000000000000000000000000000000000" # placeholder
      bin: kubectl-deprovision
    - selector:
        matchLabels:
          os: linux
          arch: arm64
      uri: https://github.com/kubectl-deprovision/kubectl-deprovision/releases/download/v0.1.0/kubectl-deprovision_0.1.0_linux_arm64.tar.gz
      sha256: "0000000000000000000000000000000000000000000000000000000000000000" # placeholder
      bin: kubectl-deprovision
    - selector:
        matchLabels:
          os: darwin
          arch: amd64
      uri: https://github.com/kubectl-deprovision/kubectl-deprovision/releases/download/v0.1.0/kubectl-deprovision_0.1.0_darwin_amd64.tar.gz
      sha256: "0000000000000000000000000000000000000000000000000000000000000000" # placeholder
      bin: kubectl-deprovision
    - selector:
        matchLabels:
          os: darwin
          arch: arm64
      uri: https://github.com/kubectl-deprovision/kubectl-deprovision/releases/download/v0.1.0/kubectl-deprovision_0.1.0_darwin_arm64.tar.gz
      sha256: "0000000000000000000000000000000000000000000000000000000000000000" # placeholder
      bin: kubectl-deprovision
    - selector:
        matchLabels:
          os: windows
          arch: amd64
      uri: https://github.com/kubectl-deprovision/kubectl-deprovision/releases/download/v0.1.0/kubectl-deprovision_0.1.0_windows_amd64.tar.gz
      sha256: "0000000000000000000000000000000000000000000000000000000000000000" # placeholder
      bin: kubectl-deprovision.exe
