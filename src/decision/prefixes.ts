/** People search their logs for these. */
export const PREFIXES = {
  ungoverned: "[ACP] ⚠ UNGOVERNED",
  keyRejected: "[ACP] ⚠ KEY REJECTED",
  denied: "[ACP] Denied by policy:",
  blocked: "[ACP] Blocked:",
  approval: "[ACP] Approval required:",
  plain: "[ACP]",
} as const;
