an App does not finish:
  ask: App.kappctrl.k14s.io shop/web
  objects:
    Deployment kapp-controller/kapp-controller: {state: running}
    App.kappctrl.k14s.io shop/web: {deleting: 1h, finalizers: [finalizers.kapp-ctrl.k14s.io/delete]}
  causes: [controller/running]
  says: [Sets spec.noopDelete]
  switches: [spec.noopDelete orphan]

a PackageInstall does not finish:
  ask: PackageInstall.packaging.carvel.dev shop/web
  objects:
    Deployment kapp-controller/kapp-controller: {state: running}
    PackageInstall.packaging.carvel.dev shop/web: {deleting: 1h, finalizers: [finalizers.packageinstall.packaging.carvel.dev/delete]}
  causes: [controller/running]
  says: [Sets spec.noopDelete]
  switches: [spec.noopDelete orphan]
