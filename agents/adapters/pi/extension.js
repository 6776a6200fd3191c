export default function (pi) {
  let current;

  pi.on("session_start", async ({ reason }, { sessionManager, cwd, ui }) => {
    const place = { session_id: sessionManager.getSessionId(), transcript_path: sessionManager.getSessionFile(), cwd };
    const hasPast = sessionManager.getEntries().some((entry) => entry.type === "message");
    current = conversation(place, (line) => ui.notify(line, "info"));
    await current.send("SessionStart", { source: reason === "fork" ? "fork" : hasPast ? "resume" : "startup" });
  });

  pi.on("session_compact", async () => {
    await current?.send("SessionStart", { source: "compact" });
  });

  pi.on("input", async ({ text, source }, { hasUI }) => {
    const sender = source === "extension" ? "system" : hasUI ? "user" : "sdk";
    await current?.send("UserPromptSubmit", { prompt: text, source: sender });
  });

  pi.on("before_agent_start", () => {
    const content = current?.take();
    if (content) return { message: { customType: "naseem", content, display: false } };
  });

  pi.on("tool_call", async ({ toolName, input }) => {
    const reason = await current?.send("PreToolUse", { tool_name: toolName, tool_input: input });
    if (reason) return { block: true, reason };
  });

  pi.on("tool_result", async ({ toolName, input, content, structuredContent, isError, parentToolCallId }) => {
    if (isError) await current?.send("PostToolUseFailure", { tool_name: toolName, tool_input: input, error: content });
    // The result of a call that a script made goes to that script, and not to the model.
    const text = !parentToolCallId && current?.take();
    if (text) return { content: [...content, { type: "text", text }], structuredContent };
  });

  pi.on("agent_settled", async () => {
    await current?.send("Stop");
  });

  pi.on("session_shutdown", async () => {
    await current?.send("SessionEnd");
  });
}
