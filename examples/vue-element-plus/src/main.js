import ElementPlus from "element-plus";
import { createApp } from "vue";
import "element-plus/dist/index.css";
import "./style.css";
import TravelRequest from "./TravelRequest.vue";

createApp(TravelRequest).use(ElementPlus).mount("#app");
