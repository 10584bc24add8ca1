// Under `up --reload`, an edit restarts the server. The page follows once its socket is back.
let restarted = false;
document.addEventListener("sp:offline", () => (restarted = true));
document.addEventListener("sp:mounted", () => restarted && location.reload());
