#pragma once

#include <json.h>
#include <systemd/sd-bus.h>

/* Turns the reply to GetAll into an object whose names are in snake case. */
json_object *properties_to_json(sd_bus_message *reply);
