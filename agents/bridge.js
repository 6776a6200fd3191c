import { spawn } from "node:child_process";

// Longer than any limit that the hook keeps itself.
const GIVE_UP_AFTER_MS = 10_000;

/** Naseem's reply to an event. Whatever goes wrong, the reply is empty and the agent goes on. */
function runHook(event) {
  return new Promise((resolve) => {
    let printed = "";
    const hook = spawn(HOOK[0], HOOK.slice(1), { stdio: ["pipe", "pipe", "ignore"] });
    const timer = setTimeout(() => finish(hook.kill("SIGKILL")), GIVE_UP_AFTER_MS);
    const finish = () => {
      clearTimeout(timer);
      resolve(printed);
    };
    hook.on("error", finish).on("close", finish);
    hook.stdout.setEncoding("utf8").on("data", (text) => (printed += text));
    hook.stdin.on("error", () => {}).end(JSON.stringify(event));
  })
    .then((printed) => JSON.parse(printed) ?? {})
    .catch(() => ({}));
}

/** One conversation. What Naseem has for the model is kept until the agent can pass it on. */
function conversation(place, notify) {
  const untold = [];
  return {
    /** Gives the reason when Naseem denies a call. */
    async send(name, fields) {
      const reply = await runHook({ hook_event_name: name, ...place, ...fields });
      const { additionalContext, permissionDecisionReason } = reply.hookSpecificOutput ?? {};
      if (additionalContext) untold.push(additionalContext);
      if (reply.systemMessage) await (async () => notify(reply.systemMessage))().catch(() => {});
      return permissionDecisionReason;
    },
    take: () => untold.splice(0).join("\n"),
  };
}
