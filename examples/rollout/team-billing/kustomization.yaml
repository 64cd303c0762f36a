resources:
- invoices.yaml
- ledger.yaml
transformers:
- patchset.yaml
