/* Both parsers of the key service must accept only what its encoders would write. */
#include <stdlib.h>
#include <string.h>

#include "input/protocol.h"

static void require_same(const uint8_t *left, size_t left_size, const uint8_t *right,
                         size_t right_size)
{
    if (left_size != right_size || memcmp(left, right, left_size) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t packet[KEYS_MAX_SUBSCRIPTION_SIZE];

    struct keys_message message;
    if (keys_message_parse(data, size, &message) == 0) {
        keys_message_encode(&message, packet);
        require_same(data, size, packet, KEYS_MESSAGE_SIZE);
    }

    struct keys_subscription subscription;
    if (keys_subscription_parse(data, size, &subscription) == 0)
        require_same(data, size, packet, keys_subscription_encode(&subscription, packet));
    return 0;
}
