// For the board: which sessions are asking. Nothing waits for the hook, and nothing is answered.
const asked = new Map()
function signal(type, { id, requestID, sessionID } = {}) {
  if (type === "permission.asked") asked.set(id, sessionID)
  else if (type === "permission.replied") asked.delete(requestID)
  else return
  hook("signal", sessionID, undefined, [...asked.values()].includes(sessionID) ? "needs_approval" : "working")
}
function request(sessionID) {
  for (const [id, session] of asked) if (session === sessionID) asked.delete(id) // Left by an interrupted turn.
  return hook("request", sessionID, undefined, "working")
}

// The session's working state goes at the tail of each request. OpenCode does not store it.
export default {
  id: "sessionbrowser",

  // OpenCode 1. The transform also runs for a compaction.
  async server() {
    return {
      async "experimental.chat.messages.transform"(_, { messages }) {
        const info = messages.findLast((message) => message.info.role === "user")?.info
        const text = info && (await request(info.sessionID))
        if (text) messages.push({ info: { ...info, id: `${info.id}_state` }, parts: [{ type: "text", text, synthetic: true }] })
      },
      async event({ event }) {
        signal(event.type, event.properties)
        if (event.type === "session.idle") await hook("turn_end", event.properties.sessionID)
      },
    }
  },

  // OpenCode 2.
  async setup(ctx) {
    if (!ctx.session?.hook) return
    await ctx.session.hook("context", async ({ sessionID, messages }) => {
      const text = await request(sessionID)
      if (text) messages.push({ role: "user", content: [{ type: "text", text }] })
    })
    await ctx.session.hook("compaction", async ({ sessionID, system }) => {
      const text = await request(sessionID)
      if (text) system.push({ type: "text", text })
    })
    const stop = new AbortController()
    const listen = async () => {
      for await (const event of ctx.event.subscribe({ signal: stop.signal })) {
        signal(event.type, event.data)
        if (event.type === "session.execution.succeeded") await hook("turn_end", event.data.sessionID)
      }
    }
    listen().catch(() => {})
    return () => stop.abort()
  },
}
