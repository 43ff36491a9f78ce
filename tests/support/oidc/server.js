// A real provider with its development login, where any password passes: node server.js PORT CALLBACK
// The login "ida@firm.example" has that address, "2:ida@firm.example" is another subject with the
// same address, and "unverified:ida@firm.example" has not proved it.
import Provider from "oidc-provider";

const [port, callback] = process.argv.slice(2);
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "vieraugen", client_secret: "test secret", redirect_uris: [callback] }],
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"] },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, email: sub.split(":").pop(), email_verified: !sub.startsWith("unverified:") }),
  }),
});
// The development pages would load a font from another host.
provider.use(async (ctx, next) => {
  await next();
  ctx.set("Content-Security-Policy", "default-src 'none'");
});
provider.listen(Number(port), "127.0.0.1");
