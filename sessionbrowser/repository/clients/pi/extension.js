const tell = (event, { sessionManager }) => hook(event, sessionManager.getSessionId(), sessionManager.getSessionFile())

// The session's working state goes at the tail of each request. Pi does not store it.
export default (pi) => {
  pi.on("context", async ({ messages }, ctx) => {
    const text = await tell("request", ctx)
    if (text) return { messages: [...messages, { role: "user", content: [{ type: "text", text }], timestamp: Date.now() }] }
  })
  pi.on("agent_end", async (_, ctx) => void (await tell("turn_end", ctx)))
}
