// CAP listens on every interface unless told otherwise; a test server belongs on loopback.
const cds = require("@sap/cds");

cds.on("bootstrap", (app) => {
  const listen = app.listen.bind(app);
  app.listen = (port) => listen(port, "127.0.0.1");
});
