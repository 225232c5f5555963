// The values for which Claude drops a whole file of settings. `claude doctor` names them, and a test compares the two.
import { memberNamed } from "../../base/jsonc.ts";
import {
  BOOLEAN,
  type Format,
  fitting,
  LIST,
  listOf,
  NUMBER,
  OBJECT,
  objectOf,
  oneOf,
  TEXT,
} from "../settings-shape.ts";

const POSITIVE = fitting("a number above 0", ({ type, value }) => type === "number" && value > 0);
const HANDLER = objectOf({ "type command": TEXT, timeout: POSITIVE, async: BOOLEAN }, (node) =>
  memberNamed(node, "type")?.value === "command" ? ["command"] : ["type"],
);
const GROUPS = listOf(objectOf({ matcher: TEXT, hooks: listOf(HANDLER) }, () => ["hooks"]));

export const FORMAT: Format = {
  agent: "Claude",
  takesByteOrderMark: true,
  shape: objectOf({
    // A bad hook for any other event is only skipped.
    hooks: objectOf({ "PreToolUse PermissionRequest": GROUPS }),
    cleanupPeriodDays: POSITIVE,
    timeFormat: TEXT,
    attribution: fitting("true, false or an object", ({ type }) => type === "boolean" || type === "object"),
    forceLoginOrgUUID: fitting("text in quotes, or a list", ({ type }) => type === "string" || type === "array"),
    enabledPlugins: objectOf({ "*": fitting("true or false", ({ type }) => /boolean|array|object/.test(type)) }),
    [`$schema apiKeyHelper proxyAuthHelper awsCredentialExport awsAuthRefresh gcpAuthRefresh processWrapper
      attributionProject model prUrlTemplate otelHeadersHelper outputStyle language advisorModel agent
      minimumVersion requiredMinimumVersion requiredMaximumVersion plansDirectory timeZone autoMemoryDirectory
      claudeMd pluginTrustMessage`]: TEXT,
    [`respectGitignore syncClaudeAiSkills syncClaudeAiPlugins wslInheritsWindowsSettings includeCoAuthoredBy
      includeGitInstructions enforceAvailableModels enableAllProjectMcpServers disableClaudeAiConnectors
      disableBundledSkills disableAllHooks disableReplyCheck disableAgentView disableRemoteControl
      disableWorkflows disableArtifact enableArtifact enableWorkflows workflowKeywordTriggerEnabled
      disableSkillShellExecution bashEditDiffEnabled respondToBashCommands allowManagedHooksOnly
      allowManagedPermissionRulesOnly allowManagedMcpServersOnly allowAllClaudeAiMcps
      allowClaudeInChromeWithManagedMcp disableCommandPluginSources disableSideloadFlags
      forceRemoteSettingsRefresh skipWebFetchPreflight spinnerTipsEnabled syntaxHighlightingDisabled
      terminalTitleFromRename alwaysThinkingEnabled fastMode fastModePerSessionOptIn promptSuggestionEnabled
      emojiCompletionEnabled showClearContextOnPlanAccept channelsEnabled prefersReducedMotion
      autoMemoryEnabled autoDreamEnabled showThinkingSummaries skipDangerousModePermissionPrompt verbose
      autoCompactEnabled precomputeCompactionEnabled idleCompaction switchModelsOnFlag
      autoContinueAtUsageLimit autoScrollEnabled wheelScrollAccelerationEnabled fileCheckpointingEnabled
      showTurnDuration showMessageTimestamps terminalProgressBarEnabled todoFeatureEnabled
      remoteControlAtStartup isolatePeerMachines autoUploadSessions inputNeededNotifEnabled
      agentPushNotifEnabled skipAutoPermissionPrompt useAutoModeDuringPlan voiceEnabled`]: BOOLEAN,
    "desktopSessionCleanupPeriodDays skillListingMaxDescChars skillListingBudgetFraction feedbackSurveyRate": NUMBER,
    "env modelOverrides skillOverrides pluginConfigs": OBJECT,
    [`fallbackModel availableModels enabledMcpjsonServers disabledMcpjsonServers allowedHttpHookUrls
      httpHookAllowedEnvVars strictKnownMarketplaces blockedMarketplaces pluginSuggestionMarketplaces
      companyAnnouncements allowedChannelPlugins sshConfigs claudeMdExcludes`]: LIST,
    workflowSizeGuideline: oneOf("unrestricted small medium large"),
    defaultShell: oneOf("bash powershell"),
    "parentSettingsBehavior managedSourcesBehavior": oneOf("first-wins merge"),
    feedbackDrafts: oneOf("notify quiet off"),
    autoUpdatesChannel: oneOf("latest stable rc"),
    tui: oneOf("default fullscreen"),
    "disableAutoMode disableDeepLinkRegistration": oneOf("disable"),
    daemonColdStart: oneOf("transient ask"),
    defaultView: oneOf("chat transcript"),
    fileSuggestion: objectOf(
      {
        type: oneOf("command"),
        command: TEXT,
      },
      () => ["type", "command"],
    ),
    permissions: objectOf({
      "allow deny ask additionalDirectories": LIST,
      defaultMode: oneOf("acceptEdits auto bypassPermissions default dontAsk plan"),
      "disableBypassPermissionsMode disableAutoMode": oneOf("disable"),
      "blockReadsOutsideWorkingDirectories blockWritesOutsideWorkingDirectories": BOOLEAN,
    }),
    worktree: objectOf({
      "symlinkDirectories sparsePaths": LIST,
      baseRef: oneOf("fresh head"),
    }),
    statusLine: objectOf(
      {
        type: oneOf("command"),
        command: TEXT,
        padding: NUMBER,
        hideVimModeIndicator: BOOLEAN,
      },
      () => ["type", "command"],
    ),
    sandbox: objectOf({
      [`enabled failIfUnavailable autoAllowBashIfSandboxed allowUnsandboxedCommands enableWeakerNestedSandbox
        allowNestedUserNamespaces enableWeakerNetworkIsolation allowAppleEvents`]: BOOLEAN,
      "network filesystem credentials ignoreViolations ripgrep": OBJECT,
      excludedCommands: LIST,
    }),
    spinnerVerbs: objectOf({
      mode: oneOf("append replace"),
      verbs: LIST,
    }),
    remote: objectOf({
      defaultEnvironmentId: TEXT,
    }),
    voice: objectOf({
      "enabled autoSubmit": BOOLEAN,
      mode: oneOf("hold tap"),
    }),
    autoMode: objectOf({
      "allow soft_deny hard_deny environment": LIST,
      classifyAllShell: BOOLEAN,
    }),
  }),
};
