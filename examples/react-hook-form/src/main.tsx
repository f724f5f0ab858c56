import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Booking } from "./Booking";
import "./style.css";

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <h1>Book a room</h1>
    <Booking />
  </StrictMode>,
);
