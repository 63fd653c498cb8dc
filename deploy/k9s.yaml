# For k9s's plugins.yaml. Neither entry changes anything.
plugins:
  deprovision-why:
    shortCut: Shift-Y
    description: Why stuck?
    scopes: [all]
    command: sh
    background: false
    # Names reach the shell as arguments, and never as a part of its script.
    args:
      - -c
      - kubectl deprovision why "$1.$2/$3" --namespace="$4" --context="$5" 2>&1 | less -+F
      - sh
      - $RESOURCE_NAME
      - $RESOURCE_GROUP
      - $NAME
      - $NAMESPACE
      - $CONTEXT
  deprovision-scan:
    shortCut: Ctrl-Y
    description: All that is stuck
    scopes: [all]
    command: sh
    background: false
    args:
      - -c
      - kubectl deprovision why -A --context="$1" 2>&1 | less -+F
      - sh
      - $CONTEXT
