# Four SBK clients in an indexed Job, and a listener that reports on them together. Put an image
# with SBK on its PATH in place of sbk:latest, and your own storage options in the second Job.
#
#     kubectl create secret generic sbk-key --from-literal=key="$(openssl rand -hex 32)"
#     kubectl apply -f kubernetes.yaml
#     kubectl logs -f job/sbk-listener
#
# -clients, completions, parallelism and -partition-count must all be the same number.
apiVersion: v1
kind: Service
metadata:
  name: sbk-listener
spec:
  selector:
    app: sbk-listener
  ports:
    - port: 9717
---
apiVersion: batch/v1
kind: Job
metadata:
  name: sbk-listener
spec:
  backoffLimit: 0
  template:
    metadata:
      labels:
        app: sbk-listener
    spec:
      restartPolicy: Never
      containers:
        - name: sbm
          image: sbk:latest
          command: [sbm, -listen, "0.0.0.0:9717", -keyfile, /etc/sbk/key, -clients, "4"]
          volumeMounts:
            - {name: key, mountPath: /etc/sbk, readOnly: true}
      volumes:
        - {name: key, secret: {secretName: sbk-key}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: sbk-clients
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: sbk
          image: sbk:latest
          command: [sbk, -connect, sbk-listener, -keyfile, /etc/sbk/key, -connect-seconds, "600"]
          args: [-partition-count, "4", -class, file, -file, /data/bench, -seconds, "60"]
          volumeMounts:
            - {name: key, mountPath: /etc/sbk, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - {name: key, secret: {secretName: sbk-key}}
        - {name: data, emptyDir: {}}
