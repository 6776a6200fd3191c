export const Naseem = async ({ client, directory }) => {
  const isScripted = process.argv.includes("run");
  const notify = (message) => client.tui.showToast({ body: { message, variant: "info" } });
  const created = new Map();
  const conversations = new Map();

  async function begin(id) {
    const info = created.get(id) ?? (await client.session.get({ path: { id } }).catch(() => ({}))).data;
    const place = info?.parentID ? { session_id: info.parentID, agent_id: id } : { session_id: id };
    const begun = conversation({ ...place, cwd: directory }, notify);
    if (info?.parentID) await begun.send("SubagentStart");
    else await begun.send("SessionStart", { source: created.has(id) ? "startup" : "resume" });
    return { ...begun, isSubagent: Boolean(info?.parentID) };
  }

  function conversationOf(id) {
    if (!conversations.has(id)) conversations.set(id, begin(id));
    return conversations.get(id);
  }

  /** OpenCode does not wait for its events' handlers, so what follows one waits here. */
  function sendInTurn(id, name, fields) {
    const sent = conversations.get(id)?.then(async (found) => {
      if (!found.isSubagent) await found.send(name, fields);
      return found;
    });
    if (sent) conversations.set(id, sent);
    return sent;
  }

  return {
    async config(config) {
      config.mcp = { naseem: SERVER, ...config.mcp };
    },

    async event({ event: { type, properties } }) {
      if (type === "session.created") created.set(properties.info.id, properties.info);
      if (type === "session.compacted") sendInTurn(properties.sessionID, "SessionStart", { source: "compact" });
      if (type === "session.idle") sendInTurn(properties.sessionID, "Stop");
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const found = await conversationOf(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      if (prompt && !found.isSubagent) await found.send("UserPromptSubmit", { prompt, source: isScripted ? "sdk" : "user" });
      const text = parts.length && found.take();
      // Parts are ordered by id. A synthetic one reaches the model and is not shown as the person's.
      if (text) parts.push({ id: `${parts.at(-1).id}n`, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"({ tool, sessionID }, { args }) {
      const found = await conversationOf(sessionID);
      const denied = await found.send("PreToolUse", { tool_name: tool, tool_input: args });
      if (denied) throw new Error(denied);
    },

    async "tool.execute.after"({ tool, sessionID, args }, result) {
      const found = await conversationOf(sessionID);
      if (result?.metadata?.exit) {
        await found.send("PostToolUseFailure", { tool_name: tool, tool_input: args, error: result.output });
      }
      // An MCP tool's result has another shape. What is untold waits for the next.
      const text = typeof result?.output === "string" && found.take();
      if (text) result.output += `\n\n${text}`;
    },

    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env.OPENCODE_SESSION_ID = created.get(sessionID)?.parentID ?? sessionID;
    },

    async dispose() {
      await Promise.all([...conversations.keys()].map((id) => sendInTurn(id, "SessionEnd")));
    },
  };
};
