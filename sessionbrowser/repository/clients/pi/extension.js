const tell = (event, { sessionManager }, state) =>
  hook(event, sessionManager.getSessionId(), sessionManager.getSessionFile(), state)

// The session's working state goes at the tail of each request. Pi does not store it.
export default (pi) => {
  pi.on("context", async ({ messages }, ctx) => {
    const text = await tell("request", ctx)
    if (text) return { messages: [...messages, { role: "user", content: [{ type: "text", text }], timestamp: Date.now() }] }
  })
  pi.on("agent_end", async (_, ctx) => void (await tell("turn_end", ctx)))

  // For the board. Nothing waits for these.
  const signal = (ctx, state) => void tell("signal", ctx, state)
  pi.on("session_start", (_, ctx) => signal(ctx))
  pi.on("ui_prompt_start", ({ kind }, ctx) => signal(ctx, ["confirm", "select"].includes(kind) ? "needs_approval" : "waiting"))
  pi.on("ui_prompt_end", (_, ctx) => signal(ctx))
}
