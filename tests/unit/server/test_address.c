#include "server/address.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static bool permitted(const char *text, const char *allowed)
{
    Address address;
    assert_true(address_parse(text, &address));
    return address_is_permitted(&address, (TextList){&allowed, allowed != NULL});
}

static void public_addresses_are_permitted_right_up_to_private_ranges(void **state)
{
    (void)state;
    static const char *const ADDRESSES[] = {"9.255.255.255", "11.0.0.0",       "172.15.255.255",
                                            "172.32.0.0",    "100.128.0.0",    "223.255.255.255",
                                            "2001:200::",    "::ffff:11.0.0.0"};
    for (size_t i = 0; i < COUNT_OF(ADDRESSES); i++)
        assert_true(permitted(ADDRESSES[i], NULL));
}

static void private_addresses_are_refused_in_every_spelling(void **state)
{
    (void)state;
    static const char *const ADDRESSES[] = {"0.0.0.0",
                                            "127.0.0.1",
                                            "10.255.255.255",
                                            "172.16.0.0",
                                            "172.31.255.255",
                                            "192.168.1.1",
                                            "169.254.1.1",
                                            "100.64.0.0",
                                            "224.0.0.1",
                                            "255.255.255.255",
                                            "::",
                                            "::1",
                                            "fe80::1",
                                            "fd00::1",
                                            "ff02::1",
                                            "::ffff:127.0.0.1",
                                            "::127.0.0.1",
                                            "64:ff9b::a00:1",
                                            "2002:a00:1::",
                                            "2001::1"};
    for (size_t i = 0; i < COUNT_OF(ADDRESSES); i++)
        assert_false(permitted(ADDRESSES[i], NULL));
}

static void the_operator_opens_exactly_the_named_network(void **state)
{
    (void)state;
    assert_true(permitted("10.1.127.255", "10.1.0.0/17"));
    assert_false(permitted("10.1.128.0", "10.1.0.0/17"));
    assert_true(permitted("::1", "::1"));
    assert_false(permitted("::1", "127.0.0.1"));
}

static void malformed_networks_are_refused(void **state)
{
    (void)state;
    static const char *const NETWORKS[] = {"",       "localhost", "10.0.0.0/", "10.0.0.0/33",
                                           "::/129", "10/8"};
    Network network;
    for (size_t i = 0; i < COUNT_OF(NETWORKS); i++)
        assert_false(network_parse(NETWORKS[i], &network));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(public_addresses_are_permitted_right_up_to_private_ranges),
        cmocka_unit_test(private_addresses_are_refused_in_every_spelling),
        cmocka_unit_test(the_operator_opens_exactly_the_named_network),
        cmocka_unit_test(malformed_networks_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
